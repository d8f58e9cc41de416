"""Calibrating and tracking many participants, on this machine's cores or on a Dask cluster."""
