/** History as Avro container files, which need nothing else to be read. */
@NullMarked
package dev.hubcap.miner.archive;

import org.jspecify.annotations.NullMarked;
