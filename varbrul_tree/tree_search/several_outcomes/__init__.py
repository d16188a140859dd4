"""The methods for outcomes that go together, as stages of searches for one."""
