"""The `sbi-course` command."""
