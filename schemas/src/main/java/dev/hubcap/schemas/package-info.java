/** The shared vocabulary: Avro records, the wire format and the registry client. */
@NullMarked
package dev.hubcap.schemas;

import org.jspecify.annotations.NullMarked;
