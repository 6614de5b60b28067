/**
 * The records on Hubcap's topics and their Avro encoding. The schemas are resources of this
 * package.
 */
@NullMarked
package dev.hubcap.schemas.records;

import org.jspecify.annotations.NullMarked;
