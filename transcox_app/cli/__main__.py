import sys

from transcox_app.cli import main

sys.exit(main())
