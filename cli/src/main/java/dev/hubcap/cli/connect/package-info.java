/** A client for the REST API of Kafka Connect. */
@NullMarked
package dev.hubcap.cli.connect;

import org.jspecify.annotations.NullMarked;
