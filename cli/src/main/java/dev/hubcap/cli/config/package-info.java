/**
 * Reads the deployment file into typed settings. Messages never quote a value, because one slip in
 * YAML can move a password into any of them.
 */
@NullMarked
package dev.hubcap.cli.config;

import org.jspecify.annotations.NullMarked;
