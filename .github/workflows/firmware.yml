name: Firmware

on:
  push:
    branches: [main]
    paths: &sources [device/firmware/**, device/handheld/**, ai/**, core/**, .github/workflows/firmware.yml]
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
      - uses: taiki-e/install-action@v2
        with:
          tool: espflash@4
      - name: Lint, and check the RAM and the partitions
        run: cargo xtask firmware
        working-directory: .
      - name: Build
        run: cargo build --release --locked
      # Padded to the size of the flash, the image would overwrite the saves.
      - name: Make the image
        run: |
          mkdir site
          espflash save-image --chip esp32 --flash-size 4mb --partition-table partitions.csv --merge --skip-padding \
            target/xtensa-esp32-none-elf/release/twenty48-firmware site/twenty48-cyd.bin
          saves=$(awk -F, '$1 == "saves" { print $4 }' partitions.csv)
          test "$(stat --format %s site/twenty48-cyd.bin)" -le $((saves))
      - name: Make the installer page
        run: |
          # The version that the board reports over Improv.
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
