/** The journal in Kafka, as the miner's history. */
@NullMarked
package dev.hubcap.cli.mine;

import org.jspecify.annotations.NullMarked;
