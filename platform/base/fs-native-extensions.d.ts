// Pinned to 1.5.1, which ships no types, because 1.6.0 crashes Node 20 on import.
declare module "fs-native-extensions" {
  export function tryLock(fd: number): boolean;
}
