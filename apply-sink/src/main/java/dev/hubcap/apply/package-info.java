/** The Kafka Connect sink that applies changes to a node. */
@NullMarked
package dev.hubcap.apply;

import org.jspecify.annotations.NullMarked;
