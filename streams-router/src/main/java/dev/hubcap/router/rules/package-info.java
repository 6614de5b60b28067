/**
 * What each node sends and receives: conditions and transformations, with no knowledge of routing.
 */
@NullMarked
package dev.hubcap.router.rules;

import org.jspecify.annotations.NullMarked;
