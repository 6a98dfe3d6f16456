name: Firmware

on:
  push:
    branches: [main]
    paths: &sources [device/firmware/**, device/handheld/**, ai/**, core/**, xtask/**, .github/workflows/firmware.yml]
  pull_request:
    paths: *sources
  release:
    types: [published]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  image:
    runs-on: ubuntu-latest
    defaults:
      run:
        working-directory: device/firmware
    steps:
      - uses: actions/checkout@v5
      - uses: esp-rs/xtensa-toolchain@v1.6
        with:
          buildtargets: esp32
          ldproxy: false
        env:
          GITHUB_TOKEN: ${{ github.token }}
      # The step above installs espup's toolchain, so the image is built with that, and not with Debian's.
      - name: Lint, link and check the image
        run: cargo xtask firmware
        working-directory: .
      - name: Make the installer page
        run: |
          mkdir site
          cp ../../target/firmware/twenty48-cyd.bin site/
          # The version that the device reports over Improv.
          package=$(cargo pkgid twenty48-handheld)
          jq --arg version "${package##*@}" '.version = $version' installer/manifest.json > site/manifest.json
          cp installer/index.html site/
          tar --extract --file "$(npm pack --silent esp-web-tools@10)" package/dist/web package/LICENSE
          mv package/dist/web site/esp-web-tools
          mv package/LICENSE site/esp-web-tools/
      - uses: actions/upload-artifact@v4
        with:
          name: firmware
          path: device/firmware/site

  release:
    if: github.event_name == 'release'
    needs: image
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: firmware
      - run: gh release upload "$GITHUB_REF_NAME" twenty48-cyd.bin manifest.json --clobber
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

  # A page cannot fetch a release's files, which come without CORS headers, so the installer has its own copy.
  installer:
    if: github.event_name == 'release' && !github.event.release.prerelease
    needs: image
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: firmware
          path: site
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v4
