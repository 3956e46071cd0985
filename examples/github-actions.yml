# Copy to .github/workflows/audit.yml. It audits the tables that auditor.toml lists, and expects
# requirements.txt to name clusterability-auditor, by version, wheel or git URL.
name: Audit

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
          cache: pip
      - name: Install
        # PyTorch's own index has the small CPU build; PyPI's brings gigabytes of CUDA.
        run: |
          pip install torch --index-url https://download.pytorch.org/whl/cpu
          pip install -r requirements.txt
      - name: Audit
        run: |
          mkdir -p audit
          auditor check --markdown "$GITHUB_STEP_SUMMARY" --junit audit/junit.xml --json 'audit/{name}.json' --html 'audit/{name}.html'
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: audit
          path: audit/
