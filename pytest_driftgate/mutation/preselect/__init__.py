"""Learns from the user's own run which tests can reach the changed code."""
