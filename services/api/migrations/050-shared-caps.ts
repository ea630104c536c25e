export const sharedCaps: string[] = ["alter table evaluations add cap_shared_as text"];
