"""PrInDT: sampling plans, the one search, and the methods composed from them."""
