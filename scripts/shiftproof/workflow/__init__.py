"""What the Snakefile needs: settings, plans, jobs and their receipts, and required tools."""
