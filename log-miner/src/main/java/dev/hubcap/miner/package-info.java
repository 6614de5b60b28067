/** The history of changes, as the journal or its archive holds it. */
@NullMarked
package dev.hubcap.miner;

import org.jspecify.annotations.NullMarked;
