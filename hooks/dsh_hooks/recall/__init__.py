"""Exact search and paged reading of transcripts, for the tools and the command line alike. It never imports the bus."""
