"""Spec drift: check each claim of a plan, adjust the plan and decide."""
