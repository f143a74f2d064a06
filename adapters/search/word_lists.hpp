#pragma once

#include <string_view>

/// What the search knows of language. In the lists, a comma ends an entry.
namespace fleetgate::search::word_lists {

/// They say nothing of a tool.
inline constexpr std::string_view stop_words = R"(
a about also an and any are as at be been but by can could d did do does for from had has have he
help her here him his how i if in into is it its just let ll m me might must my need of on onto or
our please re s shall she should so some such t than that the their them then there these they this
those to us use using ve via want was we were what when where which while who why will with would
you your
)";

/// Words that tools use for one thing.
inline constexpr std::string_view synonyms = R"(
create make generate new add build, get fetch retrieve read obtain show view,
search find query lookup grep, delete remove erase drop, update edit modify change,
write save store, run execute launch start, stop kill terminate cancel, send post publish,
list enumerate ls, convert transform export, check validate verify, calculate compute,
recommend suggest, folder directory, image picture photo, chart graph plot diagram visualize,
email mail, website webpage url page site, document doc docx, spreadsheet excel xlsx sheet,
presentation slide powerpoint ppt pptx, markdown md, repository repo, database db,
issue ticket bug, information info detail, latest recent current, trending popular hot,
price cost quote, location place address, route direction, task todo, meeting event appointment,
paper article, shell terminal command, configuration config setting, kubernetes k8s,
postgres postgresql, javascript js, pr pull, memory remember recall,
)";

/// Common Chinese words of software and daily life, each with its English. Many servers describe
/// themselves in Chinese alone, and most agents search in English.
inline constexpr std::string_view glossary = R"(
获取 get, 取得 get, 得到 get, 查询 query, 查找 find, 查看 view, 搜索 search, 检索 search,
搜寻 search, 列出 list, 列表 list, 清单 list, 显示 show, 展示 show, 浏览 browse, 读取 read,
阅读 read, 写入 write, 编写 write, 撰写 write, 创建 create, 新建 create, 建立 create,
生成 generate, 制作 make, 添加 add, 新增 add, 增加 add, 插入 insert, 追加 append, 删除 delete,
移除 remove, 清除 clear, 清空 clear, 更新 update, 修改 modify, 编辑 edit, 更改 change,
替换 replace, 设置 set, 配置 configure, 保存 save, 存储 store, 复制 copy, 移动 move,
重命名 rename, 合并 merge, 拆分 split, 排序 sort, 筛选 filter, 过滤 filter, 比较 compare,
对比 compare, 转换 convert, 翻译 translate, 导入 import, 导出 export, 上传 upload, 下载 download,
发送 send, 接收 receive, 回复 reply, 转发 forward, 发布 publish, 订阅 subscribe, 分享 share,
同步 sync, 备份 backup, 恢复 restore, 执行 execute, 运行 run, 启动 start, 开始 start, 停止 stop,
暂停 pause, 重启 restart, 打开 open, 关闭 close, 取消 cancel, 提交 submit, 审批 approve,
确认 confirm, 验证 validate, 校验 validate, 检查 check, 检测 detect, 测试 test, 监控 monitor,
分析 analyze, 统计 statistics, 计算 calculate, 预测 forecast, 评估 evaluate, 解析 parse,
提取 extract, 抓取 fetch, 爬取 crawl, 识别 recognize, 总结 summarize, 摘要 summary,
推荐 recommend, 建议 suggest, 规划 plan, 计划 plan, 选择 choose, 随机 random, 安装 install,
部署 deploy, 构建 build, 连接 connect, 登录 login, 注册 register, 点击 click, 输入 input,
输出 output, 播放 play, 绘制 draw, 打印 print, 压缩 compress, 加密 encrypt, 扫描 scan,
管理 manage, 控制 control, 预订 book, 预约 reserve, 购买 buy, 支付 pay, 退款 refund,

文件 file, 文件夹 folder, 目录 directory, 路径 path, 文档 document, 文本 text, 文字 text,
内容 content, 标题 title, 段落 paragraph, 表格 table, 工作表 sheet, 单元格 cell, 幻灯片 slide,
演示 presentation, 图表 chart, 流程图 flowchart, 思维导图 mind map, 模板 template, 格式 format,
报告 report, 笔记 note, 附件 attachment, 图片 image, 图像 image, 照片 photo, 截图 screenshot,
图标 icon, 视频 video, 音频 audio, 语音 speech, 字幕 subtitle, 二维码 qr code, 颜色 color,

数据 data, 数据库 database, 数据集 dataset, 记录 record, 字段 field, 索引 index, 缓存 cache,
代码 code, 仓库 repository, 分支 branch, 版本 version, 依赖 dependency, 组件 component,
函数 function, 脚本 script, 命令 command, 终端 terminal, 进程 process, 日志 log, 错误 error,
漏洞 vulnerability, 安全 security, 性能 performance, 服务器 server, 服务 service, 容器 container,
集群 cluster, 实例 instance, 网络 network, 域名 domain, 接口 api, 请求 request, 网页 web page,
网站 website, 页面 page, 链接 link, 网址 url, 浏览器 browser, 系统 system, 设备 device, 应用 app,
软件 software, 硬件 hardware, 模型 model, 人工智能 ai, 开源 open source, 开发者 developer,
开发 development, 编程 programming, 前端 frontend, 后端 backend, 算法 algorithm,
知识库 knowledge base, 知识 knowledge, 记忆 memory, 关键词 keyword, 关键字 keyword, 标签 tag,
分类 category, 类别 category, 类型 type, 名称 name, 名字 name, 编号 number, 编码 code,
状态 status, 详情 detail, 详细 detail, 信息 information, 描述 description, 示例 example,
属性 property, 权限 permission, 密码 password, 账号 account, 账户 account, 用户 user, 成员 member,
团队 team, 部门 department, 员工 employee, 客户 customer, 联系人 contact, 项目 project, 任务 task,
待办 todo, 工单 ticket, 问题 question, 答案 answer, 问答 question answer,

消息 message, 邮件 email, 邮箱 mailbox, 短信 sms, 电话 phone, 手机 phone, 聊天 chat,
群聊 group chat, 频道 channel, 通知 notification, 提醒 reminder, 会议 meeting, 日程 schedule,
日历 calendar, 事件 event, 活动 event, 时间 time, 日期 date, 时区 timezone, 今天 today,
今日 today, 明天 tomorrow, 昨天 yesterday, 每日 daily, 每周 weekly, 每月 monthly, 当前 current,
现在 now, 实时 real time, 最新 latest, 最近 recent, 历史 history, 节假日 holiday,
农历 lunar calendar, 阴历 lunar calendar, 公历 gregorian calendar, 阳历 solar calendar,
出生 birth, 生日 birthday, 性别 gender, 星座 zodiac, 运势 fortune,

新闻 news, 资讯 news, 快讯 news, 头条 headline, 热点 hot topic, 热门 popular, 热搜 trending,
热榜 trending, 趋势 trend, 排行 ranking, 排名 ranking, 榜单 ranking, 话题 topic, 文章 article,
博客 blog, 帖子 post, 评论 comment, 评分 rating, 评价 review, 点赞 like, 收藏 favorite,
粉丝 follower, 作者 author, 社区 community, 论坛 forum, 社交 social, 媒体 media, 直播 live stream,
政治 politics, 时政 politics, 国际 international, 国内 domestic, 全球 global, 社会 society,
军事 military, 经济 economy, 商业 business, 科技 technology, 技术 technology, 科学 science,
数码 digital, 电子 electronics, 互联网 internet, 创业 startup, 文化 culture, 艺术 art,
教育 education, 课程 course, 论文 paper, 学术 academic, 研究 research, 专利 patent, 法律 law,
健康 health, 医疗 medical, 医院 hospital, 药品 drug, 体育 sport, 比赛 match, 娱乐 entertainment,
电影 movie, 电视 tv, 音乐 music, 歌曲 song, 游戏 game, 角色 character, 动漫 anime, 动画 animation,
图书 book, 书籍 book, 读书 reading, 小说 novel, 百科 encyclopedia, 生活 life, 汽车 car,
房产 real estate, 招聘 job, 简历 resume,

财经 finance, 金融 finance, 股票 stock, 股价 stock price, 基金 fund, 债券 bond, 期货 futures,
指数 index, 行情 quote, 市场 market, 投资 investment, 交易 trade, 汇率 exchange rate,
货币 currency, 人民币 cny, 美元 usd, 加密货币 cryptocurrency, 钱包 wallet, 银行 bank,
余额 balance, 金额 amount, 价格 price, 费用 cost, 收入 income, 利润 profit, 财务 financial,
发票 invoice, 账单 bill, 订单 order, 商品 product, 产品 product, 库存 inventory, 购物 shopping,
消费 consumer, 优惠 discount, 销售 sales, 快递 delivery, 物流 logistics, 公司 company,
企业 company, 行业 industry,

地图 map, 位置 location, 地点 place, 地址 address, 坐标 coordinates, 经纬度 latitude longitude,
城市 city, 国家 country, 地区 region, 附近 nearby, 周边 nearby, 距离 distance, 路线 route,
导航 navigation, 交通 traffic, 驾车 driving, 步行 walking, 骑行 cycling, 公交 bus, 地铁 subway,
火车 train, 列车 train, 车次 train, 高铁 high speed train, 车站 station, 车票 ticket, 余票 ticket,
票价 fare, 航班 flight, 机票 flight ticket, 机场 airport, 出发 departure, 到达 arrival,
中转 transfer, 酒店 hotel, 旅游 travel, 旅行 travel, 景点 attraction, 天气 weather, 预报 forecast,
温度 temperature, 空气 air, 地震 earthquake, 餐厅 restaurant, 美食 food, 菜谱 recipe, 食谱 recipe,
菜单 menu, 菜品 dish, 食材 ingredient, 烹饪 cooking, 营养 nutrition, 饮食 diet, 过敏 allergy,
家居 home, 灯光 light, 空调 air conditioner, 中国 china, 中文 chinese, 英文 english,
语言 language,

微信 wechat, 微博 weibo, 知乎 zhihu, 抖音 douyin tiktok, 小红书 xiaohongshu rednote,
哔哩哔哩 bilibili, 豆瓣 douban, 百度 baidu, 必应 bing, 谷歌 google, 苹果 apple, 微软 microsoft,
腾讯 tencent, 阿里云 alibaba cloud, 淘宝 taobao, 京东 jd, 支付宝 alipay, 高德 amap, 钉钉 dingtalk,
飞书 feishu lark, 网易 netease, 小米 xiaomi, 华为 huawei,
)";

} // namespace fleetgate::search::word_lists
