/** Capture from PostgreSQL, over Debezium's replication connection. */
@NullMarked
package dev.hubcap.connectors.postgres;

import org.jspecify.annotations.NullMarked;
