"""The `react-ui` command."""
