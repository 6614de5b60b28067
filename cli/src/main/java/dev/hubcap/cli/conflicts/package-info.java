/** Reads and shows the conflict log, and checks the rules against the hub's tables. */
@NullMarked
package dev.hubcap.cli.conflicts;

import org.jspecify.annotations.NullMarked;
