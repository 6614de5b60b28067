/** Access to a schema registry that speaks Confluent's REST API. */
@NullMarked
package dev.hubcap.schemas.registry;

import org.jspecify.annotations.NullMarked;
