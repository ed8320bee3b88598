/**
 * The table of metrics, and their values at one moment. It knows no metrics library: the server and
 * the Spring Boot starter each hand it to Micrometer.
 */
@NullMarked
package io.spillway.metrics;

import org.jspecify.annotations.NullMarked;
