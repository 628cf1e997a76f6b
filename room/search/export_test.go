package search

const ChunkSize = chunkSize
