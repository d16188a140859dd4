"""Change over time: is the S-curve really bent, once sampling by author is allowed for?"""
