/**
 * Checking, salvaging, exporting, importing and backing up a store. {@link
 * io.spillway.tools.StoreTools} is the way in.
 */
@NullMarked
package io.spillway.tools;

import org.jspecify.annotations.NullMarked;
