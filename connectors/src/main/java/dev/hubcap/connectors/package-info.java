/** Source connectors that capture a node through Debezium. */
@NullMarked
package dev.hubcap.connectors;

import org.jspecify.annotations.NullMarked;
