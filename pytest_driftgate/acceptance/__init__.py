"""The acceptance gate: a fresh QA report, checkpoints that a person answers, and rounds of remediation."""
