#!/usr/bin/env bats
# The commands that the manual shows.
load ../support/common

page() {
    cp -R "$SOURCE_DIR/data" .
    chmod -R u+w data
    "$SOURCE_DIR/tests/docs/run-page" "$SOURCE_DIR/$1"
}

@test README.md { page README.md; }
@test docs/own-kernel.md { page docs/own-kernel.md; }
@test docs/architecture.md { page docs/architecture.md; }
@test docs/new-gpu.md { page docs/new-gpu.md; }
@test docs/cluster.md { page docs/cluster.md; }
@test docs/designs.md { page docs/designs.md; }
@test docs/search.md { page docs/search.md; }
@test docs/models.md { page docs/models.md; }
@test docs/tables.md { page docs/tables.md; }
@test docs/from-other-tuners.md { page docs/from-other-tuners.md; }

@test "no page with commands is left out, and every link leads to a file" {
    cd "$SOURCE_DIR"
    for page in README.md docs/*.md; do
        ! grep -q '^```sh$' "$page" || grep -q "page $page;" "$BATS_TEST_FILENAME"
        while read -r link; do
            ls "$(dirname "$page")/$link"
        done < <(sed -n 's/.*](\([^):#]*\)[#)].*/\1/p' "$page")
    done
}
