"""One timed, bounded exchange with the server. The only package that imports httpx."""
