"""The simulated model: what it sees in pixels, and what it says about them."""
