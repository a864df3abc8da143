"""The rules that read the plan and the change."""
