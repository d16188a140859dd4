"""Looking at tokens before any model: overviews, crosstabs and simple tests."""
