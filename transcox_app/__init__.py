"""The Streamlit app, its launcher and the command line."""
