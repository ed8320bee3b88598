/**
 * Runs the Jakarta Messaging TCK's standalone tests, in either of their forms, against Spillway.
 * The tests mostly wait, so several threads (tck.lanes) run them, each with its own broker and its
 * own copy of the TCK's classes.
 */
@NullMarked
package io.spillway.tck;

import org.jspecify.annotations.NullMarked;
