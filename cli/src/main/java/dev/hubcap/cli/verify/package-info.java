/** Compares nodes with a source, and has the router mend the rows that differ. */
@NullMarked
package dev.hubcap.cli.verify;

import org.jspecify.annotations.NullMarked;
