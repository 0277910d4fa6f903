# Publishes the tracked notebooks/ and teaching/ as a live site.
# In Settings > Pages, first set Source to "GitHub Actions".
# To leave out answers, create the repository variable NO_ANSWERS with the value true.
name: pages

on:
  push:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages-${{ github.ref }}

jobs:
  build:
    if: github.ref_name == github.event.repository.default_branch && (github.event.repository.has_pages || github.event_name != 'push')
    runs-on: ubuntu-latest
    timeout-minutes: 20
    env:
      PIP_CONSTRAINT: ${{ github.workspace }}/constraints.txt
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - run: python start.py export mlpcore-site --folder notebooks --live ${{ vars.NO_ANSWERS == 'true' && '--no-answers' || '' }}
      - uses: actions/upload-pages-artifact@v4
        with:
          path: mlpcore-site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
