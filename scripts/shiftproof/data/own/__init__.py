"""Users' tables, image folders and arrays as data sets."""
