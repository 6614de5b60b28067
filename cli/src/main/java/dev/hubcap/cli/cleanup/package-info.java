/** Removes table versions that nothing uses from the registry. */
@NullMarked
package dev.hubcap.cli.cleanup;

import org.jspecify.annotations.NullMarked;
