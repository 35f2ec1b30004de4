from transcox_app.navigation import open_page

open_page("Start")
