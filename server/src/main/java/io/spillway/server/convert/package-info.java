/**
 * The {@code convert} command, which turns ActiveMQ's XML into settings. The converters take {@code
 * Node}s from the tree, and {@code Leftovers} names every one that nothing took.
 */
@NullMarked
package io.spillway.server.convert;

import org.jspecify.annotations.NullMarked;
