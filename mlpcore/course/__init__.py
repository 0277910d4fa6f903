"""The `mlpcore` command: workspaces, the Jupyter server, presentations, HTML export and stored outputs."""
