"""Traditional characters that are common in technical writing, folded to simplified ones for comparison."""

import re

_PAIRS = (
    "類类內内來来優优級级狀状態态標标籤签簽签關关聯联現现數数編编號号決决復复複复驗验證证處处進进晉晋緊紧嚴严對对錯错"
    "應应該该實实際际說说確确這这樣样過过時时經经適适舊旧敗败報报沒没辦办個个麼么嗎吗們们為为與与從从將将會会後后運运"
    "執执試试測测檢检庫库據据資资檔档夾夹錄录徑径碼码鍵键盤盘設设計计刪删創创開开啟启閉闭動动務务網网絡络連连線线請请"
    "響响參参變变環环項项專专發发佈布構构譯译裝装載载賴赖權权規规範范驟骤風风語语氣气邊边稱称溝沟術术習习慣惯記记憶忆"
    "學学寫写讀读閱阅審审釋释註注歸归遷迁備备還还讓让給给於于無无須须別别總总遠远儘尽盡尽當当並并僅仅選选單单鈕钮頁页"
    "圖图視视顯显輸输導导匯汇轉转換换儲储緩缓戶户帳账賬账認认詢询傳传遞递誤误異异問问題题議议調调補补丟丢棄弃廢废併并"
    "衝冲則则條条區区塊块組组層层結结統统係系機机體体軟软擴扩監监誌志隊队階阶斷断續续長长間间週周點点擊击觸触獲获擇择"
    "準准減减壓压縮缩鏡镜雲云節节屬属義义聲声隱隐鎖锁鑰钥簡简潔洁細细詳详幫帮產产業业價价額额訂订訊讯郵邮鏈链腳脚終终"
    "紀纪歷历輯辑覽览擬拟離离錢钱險险穩稳舉举較较達达約约預预圍围兩两幾几種种裡里裏里見见覺觉歡欢厭厌謝谢"
)
_TABLE = str.maketrans(_PAIRS[0::2], _PAIRS[1::2])
HAN = "\u3400-\u9fff"


def simplified(text: str) -> str:
    """Returns the text in simplified characters, one for one, so that positions do not move."""
    return text.translate(_TABLE) if is_chinese(text) else text


def is_chinese(text: str) -> bool:
    return not text.isascii() and re.search(f"[{HAN}]", text) is not None
