/**
 * The broker's side of large bodies: uploads, reads by pointer, and the step that moves a large
 * body out of a message before it is routed. The files themselves are the store's.
 */
@NullMarked
package io.spillway.broker.body;

import org.jspecify.annotations.NullMarked;
