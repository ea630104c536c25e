declare module "jstat" {
  const jStat: {
    combinationln(count: number, chosen: number): number;
    normal: { cdf(x: number, mean: number, sd: number): number; inv(p: number, mean: number, sd: number): number };
    studentt: { cdf(x: number, freedom: number): number; inv(p: number, freedom: number): number };
  };
  export default jStat;
}
