"""Spec drift: extract the claims of a plan, verify each, adjust the plan and decide."""
