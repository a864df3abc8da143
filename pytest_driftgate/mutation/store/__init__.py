"""Verdicts that are kept between runs, and what they depend on."""
