# On a tag such as v1.2.3: checks, builds wheels and binaries, and publishes to PyPI, crates.io, npm and GitHub.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Hold the tag to the crate's version
        run: test "v$(cargo metadata --no-deps --format-version 1 | jq -r '.packages[0].version')" = "$GITHUB_REF_NAME"
      - run: scripts/action sandbox
      # .ci/run gets actionlint and the newest interpreters through it.
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
      - run: scripts/check-install

  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out wheels
      - name: Try the wheel's binary, and pack it alone
        env:
          TARGET: ${{ matrix.target }}
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install wheels/*.whl pytest
          (cd examples/shop && VIRTUAL_ENV="$RUNNER_TEMP/venv" PATH="$RUNNER_TEMP/venv/bin:$PATH" \
            verdiff verify --isolation copy --diff ../changes/refactor.diff)
          tar -czf "verdiff-$TARGET.tar.gz" LICENSE-* -C "$RUNNER_TEMP/venv/bin" verdiff
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            wheels/*.whl
            verdiff-*.tar.gz

  publish:
    needs: [check, build]
    runs-on: ubuntu-latest
    # The registries trust this environment's identity. crates.io and npm do so only for a package that exists,
    # so the first release takes a token for each.
    environment: release
    permissions:
      contents: write
      id-token: write
    env:
      HAS_CRATES_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN != '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - id: crates
        if: env.HAS_CRATES_TOKEN != 'true'
        uses: rust-lang/crates-io-auth-action@v1
      - run: cargo publish --locked
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN || steps.crates.outputs.token }}
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: dist/wheels
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: Pack the binaries for npm, and publish them
        working-directory: dist
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          if [ -n "$NPM_TOKEN" ]; then
            npm config set "$(npm config get registry | sed 's/^https://'):_authToken" "$NPM_TOKEN"
          fi
          for target in x86_64-unknown-linux-gnu aarch64-unknown-linux-gnu aarch64-apple-darwin; do
            mkdir "$target" && tar -xzf "verdiff-$target.tar.gz" -C "$target"
          done
          npm publish "$(../scripts/pack-npm . linux-x64=x86_64-unknown-linux-gnu/verdiff \
            linux-arm64=aarch64-unknown-linux-gnu/verdiff darwin-arm64=aarch64-apple-darwin/verdiff)"
      - name: Make the GitHub release
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum verdiff-*.tar.gz verdiff-*.tgz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes verdiff-*.tar.gz verdiff-*.tgz SHA256SUMS
