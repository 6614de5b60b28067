/** Tags and fan-out in plain Java, inside a thin Kafka Streams topology. */
@NullMarked
package dev.hubcap.router;

import org.jspecify.annotations.NullMarked;
