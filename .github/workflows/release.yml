name: Release

on:
  push:
    tags: ["v*.*.*"]

# Two releases must not write a channel's feed at once.
concurrency: release

permissions: {}

jobs:
  test:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: sudo env "PATH=$PATH" "SUDO_UID=$(id -u)" scripts/test

  feed:
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the audit reads the history
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache: false
      - name: Build and sign
        env:
          RELEASE_KEY: ${{ secrets.RELEASE_KEY }}
          HEARTHGATE_RELEASE_KEY_FILE: ${{ runner.temp }}/release.key
        run: |
          # The checkout drops the tag's message, which holds the notes.
          git fetch --force origin "refs/tags/$GITHUB_REF_NAME:refs/tags/$GITHUB_REF_NAME"
          printf '%s\n' "$RELEASE_KEY" >"$HEARTHGATE_RELEASE_KEY_FILE"
          scripts/release "$GITHUB_REF_NAME"
          scripts/release-audit
      - name: Publish the release, and then the channel that points at it
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          channel=stable prerelease=false
          if [ -d dist/dev ]; then channel=dev prerelease=true; fi
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-from-tag --prerelease="$prerelease" "dist/$GITHUB_REF_NAME"/*
          gh release view "$channel" >/dev/null 2>&1 ||
            gh release create "$channel" --prerelease --title "Update feed: $channel" --notes "Installed add-ons read these files."
          gh release upload "$channel" --clobber "dist/$channel"/*

  image:
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v4
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Publish the image, if this is the add-on's own version
        run: |
          version=${GITHUB_REF_NAME#v}
          grep -qxF "version: \"$version\"" config.yaml || exit 0
          image=$(sed -n 's/^image: //p' config.yaml)
          for pair in amd64:amd64 arm64:aarch64; do
            docker buildx build --push --platform "linux/${pair%:*}" --tag "$image:$version-${pair#*:}" \
              --build-arg "BUILD_VERSION=$version" --build-arg "BUILD_ARCH=${pair#*:}" --build-arg "COMMIT=$GITHUB_SHA" .
          done
          docker buildx imagetools create --tag "$image:$version" "$image:$version-amd64" "$image:$version-aarch64"
