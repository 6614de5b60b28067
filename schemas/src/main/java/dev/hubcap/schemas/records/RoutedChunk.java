package dev.hubcap.schemas.records;

/** A chunk with its transaction's place in the router's single order. SCNs count from 1. */
public record RoutedChunk(long scn, Chunk chunk) {}
