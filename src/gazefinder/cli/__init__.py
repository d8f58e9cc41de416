"""The command line. Command modules import heavy code inside their functions, so that --help stays quick."""
