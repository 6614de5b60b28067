/** Reads history from the router's two logs, the journal and the conflict log. */
@NullMarked
package dev.hubcap.miner.journal;

import org.jspecify.annotations.NullMarked;
